package org.dandori.agent.process;

class PortableLauncherTest extends TreeContract {
    @Override
    Launcher launcher() {
        return new PortableLauncher(1);
    }
}
